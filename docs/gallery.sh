#!/usr/bin/env bash
# Regenerates the manual's images, except screenshots. Needs Poppler and ImageMagick.
set -euo pipefail
cd "$(dirname "$0")/.."
output_directory=$(mktemp -d)
trap 'rm -rf "$output_directory"' EXIT

punchboard() {
  if [ -n "${PUNCHBOARD:-}" ]; then "$PUNCHBOARD" -q "$@"; else cargo run -q --release -- -q "$@"; fi
}

# write_montage NAME TILES CELL FILES…: writes the files side by side, as docs/images/NAME.png.
write_montage() {
  local name=$1
  local tiles=$2
  local cell=$3
  shift 3
  montage "$@" -tile "$tiles" -geometry "$cell+6+6" -background '#d9d6cf' miff:- |
    convert - -alpha remove +dither -colors 255 -strip "PNG8:docs/images/$name.png"
}

# render_pages NAME GAME FLAGS…: writes a build's pages as $output_directory/NAME/page-N.png.
render_pages() {
  local name=$1
  shift
  punchboard build "$@" --back-offset 0,0 -o "$output_directory/$name"
  pdftoppm -r 60 -png "$output_directory/$name"/*.pdf "$output_directory/$name/page"
}

for game_directory in components/*/; do
  game=$(basename "$game_directory")
  punchboard export png "$game_directory" --dpi 190 -o "$output_directory"
  # The first front of each set, then the second of each, and so on.
  mapfile -t faces < <(
    for set in "$output_directory/$game"/png/*/; do
      find "$set" -name '*.front.png' | sort | awk '{ print NR "\t" $0 }'
    done | sort -s -n -k1,1 | cut -f2
  )
  write_montage "$game" 4x '190x210>' "${faces[@]:0:8}"
done

render_pages duplex components/et
write_montage sheets 4x1 300x "$output_directory"/duplex/page-*[1-3].png "$output_directory"/duplex/page-*5.png

render_pages cards components/pudding-corners --only actions
render_pages fold components/pudding-corners --only actions --layout fold
render_pages light components/pudding-corners --only actions --low-ink
get_page() { find "$output_directory/$1" -name 'page-*.png' | sort | sed -n "${2:-1}p"; }
write_montage layouts 4x1 300x "$(get_page cards)" "$(get_page cards 2)" "$(get_page fold)" "$(get_page light)"

punchboard calibrate -o "$output_directory/calibration"
pdftoppm -r 60 -png "$output_directory"/calibration/*.pdf "$output_directory/calibration/page"
write_montage calibration 2x1 400x "$output_directory"/calibration/page-*.png

punchboard export png docs/examples/inkscape --dpi 100 -o "$output_directory"
write_montage inkscape-cards 3x1 250x "$output_directory"/herb-garden/png/herbs/*.png

punchboard export png docs/examples/flows --dpi 100 -o "$output_directory"
write_montage flows 3x1 250x "$output_directory"/flows/png/spells/{spark,undertow,long-winter}.front.png

punchboard export png docs/cookbook/wargame --dpi 130 -o "$output_directory"
wargame="$output_directory/thaw-on-the-velna/png"
convert "$wargame"/map/*.png -crop 880x480+1150+640 +repage "$output_directory/map.png"
montage "$wargame"/units/{1-1,2-2,art-8,rec-1,1-28,1-30}.front.png "$wargame"/units/{1-1,1-28}.back.png \
  "$wargame"/markers/{turn,dug-in}.front.png -tile 2x -geometry +7+7 -background '#d9d6cf' "$output_directory/counters.png"
write_montage wargame 2x1 "" "$output_directory"/{counters,map}.png

for game in double-faced dominoes bingo spot-the-match; do
  punchboard export png "docs/cookbook/$game" --dpi 100 -o "$output_directory"
done
montage "$output_directory"/bones/png/dominoes/*-{0-5,1-6,2-3,4-4,5-6,3-6}.front.png -tile 3x -geometry 80x+4+4 \
  -background '#d9d6cf' "$output_directory/dominoes.png"
write_montage cookbook 3x2 '315x350>' "$output_directory"/saltmarsh/png/village/jetty.{front,back}.png \
  "$output_directory"/{dominoes.png,bingo/png/cards/card-1.front.png} "$output_directory"/magpie/png/cards/*-{10,27}.front.png

punchboard export png docs/cookbook/roll-and-write --dpi 130 -o "$output_directory"
write_montage pages 3x1 400x "$output_directory"/hillside-orchard/png/pad/*.png "$wargame"/charts/*.png \
  "$wargame"/order*/coast*.png

for game in trading-card full-art-card reference-card; do
  punchboard export png "docs/cookbook/$game" --dpi 110 -o "$output_directory"
done
write_montage cookbook-cards 3x1 'x385' "$output_directory"/tidewood/png/deck/elder-alder.front.png \
  "$output_directory"/{high-passes/png/events/thin-air,market-day/png/reference/your-turn}.front.png

punchboard export png docs/examples/built-ins --dpi 100 -o "$output_directory"
labelled=()
for face in fronts/card{,-art,-plain,-suit} land/tile{,-maze} fronts/drawable backs/back{,-rays,-plain} \
  tokens/disk{,-chip}; do
  labelled+=(-label "${face#*/}" "$output_directory/harbour-lights/png/$face.front.png")
done
write_montage templates 6x2 '250x350>' -font fonts/SourceSans3-Regular.ttf -pointsize 20 "${labelled[@]}"
write_montage icons 1x1 800x "$output_directory"/harbour-lights/png/icons/*.png
