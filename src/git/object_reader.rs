//! Reads stored objects through one `git cat-file --batch` process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use super::command::create_command;

pub(super) enum GitObject {
    Content(Vec<u8>),
    TooLarge { byte_count: u64 },
    Missing,
}

pub(super) struct ObjectReader {
    process: Child,
    responses: BufReader<ChildStdout>,
}

impl ObjectReader {
    pub(crate) fn start(work_tree: &Path) -> io::Result<Self> {
        let mut command = create_command(work_tree);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn()?;
        let responses = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, responses })
    }

    pub(crate) fn read_object(
        &mut self,
        object_name: &str,
        max_bytes: u64,
    ) -> io::Result<GitObject> {
        let requests = self
            .process
            .stdin
            .as_mut()
            .ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{object_name}\n").as_bytes())?;
        let mut header = String::new();
        self.responses.read_line(&mut header)?;
        // The header is `ID TYPE SIZE` or `NAME missing`. Some versions exit if a partial clone lacks the object.
        let Some(byte_count) = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
        else {
            return Ok(GitObject::Missing);
        };
        let object = if byte_count > max_bytes {
            io::copy(
                &mut self.responses.by_ref().take(byte_count),
                &mut io::sink(),
            )?;
            GitObject::TooLarge { byte_count }
        } else {
            let mut content = vec![0; byte_count as usize];
            self.responses.read_exact(&mut content)?;
            GitObject::Content(content)
        };
        self.responses.skip_until(b'\n')?;
        Ok(object)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // `wait` closes the standard input first, which ends the process.
        let _ = self.process.wait();
    }
}
