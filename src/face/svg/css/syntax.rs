//! Splits CSS into rules and declarations. As in a browser, an invalid one is skipped and the rest apply.

use cssparser::{Delimiter, Delimiters, ParseError, Parser, Token};
use simplecss::{Declaration, DeclarationTokenizer};

/// Functions are converted by recursion, so their nesting is bounded.
const MAX_FUNCTION_DEPTH: u8 = 12;

pub(super) type ParseResult<T> = Result<T, ParseError<()>>;

pub(super) struct Rule<'a> {
    pub selectors: Vec<&'a str>,
    pub declarations: Vec<Declaration<'a>>,
}

pub(super) fn create_parser(css: &str) -> Parser<'_> {
    let mut parser = Parser::new(css);
    parser.set_nested_block_limit(MAX_FUNCTION_DEPTH);
    parser
}

/// Parses a `style` attribute. A declaration's value may be blank.
pub(crate) fn parse_declarations(css: &str) -> Vec<Declaration<'_>> {
    read_declarations(&mut create_parser(css))
}

/// Whether usvg, whose parser stops at syntax that it does not know, reads exactly `declarations` from `css`.
pub(crate) fn is_readable_by_usvg(css: &str, declarations: &[Declaration]) -> bool {
    DeclarationTokenizer::from(css).eq(declarations.iter().copied())
}

/// Parses a style sheet, without its at-rules.
pub(super) fn parse_rules(css: &str) -> Vec<Rule<'_>> {
    let mut parser = create_parser(css);
    let mut rules = Vec::new();
    loop {
        let start = parser.state();
        match parser.next() {
            Err(_) => return rules,
            Ok(Token::CDO | Token::CDC) => {}
            Ok(Token::AtKeyword(_)) => {
                read_until(
                    &mut parser,
                    Delimiter::Semicolon | Delimiter::CurlyBracketBlock,
                );
                let _ = parser.next();
            }
            Ok(_) => {
                parser.reset(&start);
                rules.extend(read_rule(&mut parser));
            }
        }
    }
}

fn read_rule<'a>(parser: &mut Parser<'a>) -> Option<Rule<'a>> {
    let mut selectors = Vec::new();
    loop {
        selectors.push(read_until(
            parser,
            Delimiter::Comma | Delimiter::CurlyBracketBlock,
        ));
        if *parser.next().ok()? == Token::CurlyBracketBlock {
            break;
        }
    }
    let declarations: ParseResult<_> =
        parser.parse_nested_block(|block| Ok(read_declarations(block)));
    Some(Rule {
        selectors,
        declarations: declarations.ok()?,
    })
}

fn read_declarations<'a>(parser: &mut Parser<'a>) -> Vec<Declaration<'a>> {
    let mut declarations = Vec::new();
    while !parser.is_exhausted() {
        declarations.extend(parser.parse_until_after(Delimiter::Semicolon, read_declaration));
    }
    declarations
}

fn read_declaration<'a>(parser: &mut Parser<'a>) -> ParseResult<Declaration<'a>> {
    parser.skip_whitespace();
    let start = parser.position();
    parser.expect_ident()?;
    let name = parser.slice_from(start);
    parser.expect_colon()?;
    Ok(Declaration {
        name,
        value: read_until(parser, Delimiter::Bang),
        important: parser.try_parse(cssparser::parse_important).is_ok(),
    })
}

/// Reads the text before one of `delimiters`, without the white space and comments around it.
fn read_until<'a>(parser: &mut Parser<'a>, delimiters: Delimiters) -> &'a str {
    let text: ParseResult<_> = parser.parse_until_before(delimiters, |parser| {
        parser.skip_whitespace();
        let start = parser.position();
        let mut end = start;
        while let Ok(token) = parser.next() {
            if opens_block(token) {
                let _: ParseResult<()> = parser.parse_nested_block(|_| Ok(()));
            }
            end = parser.position();
        }
        Ok(parser.slice(start..end))
    });
    text.unwrap_or_default()
}

pub(super) fn opens_block(token: &Token) -> bool {
    matches!(
        token,
        Token::Function(_)
            | Token::ParenthesisBlock
            | Token::SquareBracketBlock
            | Token::CurlyBracketBlock
    )
}

/// Consumes the rest of a block.
pub(super) fn read_remainder<'a>(parser: &mut Parser<'a>) -> &'a str {
    read_until(parser, Delimiter::None)
}
