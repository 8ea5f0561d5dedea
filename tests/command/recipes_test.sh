. "$(dirname "$0")/common.sh"

# A recipe gives what its steps give on the command line, however an editor has saved it.
on_reference card.png typed.png --median 3 --border wrap --calc 'x / 2 - 1' --resize 50%
printf -- "# Größe\n--median 3 --border wrap  # one\n--calc 'x / 2 - 1'\n" >plain.txt
sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' plain.txt >windows.txt
tr '\n' '\r' <plain.txt >old-mac.txt
iconv -f UTF-8 -t UTF-16 plain.txt >utf16.txt
iconv -f UTF-8 -t LATIN1 plain.txt >latin1.txt
printf '–median 3 \\\n\t—border=wrap –calc “x / 2 – 1”' >word.txt
for recipe in plain windows old-mac utf16 latin1 word; do
  on_reference card.png out.png --recipe $recipe.txt --resize 50%
  cmp typed.png out.png
done

# This is the format of version 1, which every release must read. Its files lie beside it.
mkdir beside && cp gauss7.txt beside/blur.txt && cp card.png beside/other.png
cat >beside/steps.txt <<'END'
# clfilter recipe 1
--border wrap --load other=other.png
--kernel blur.txt --as soft --from @in --erode disk:2 --calc "x + @other - @soft"
END
on_reference card.png out.png --recipe beside/steps.txt
on_reference card.png typed.png --border wrap --kernel gauss7.txt --as soft --from @in --erode disk:2 --calc 'x + @in - @soft'
cmp typed.png out.png

bad_recipe() {
  printf '%b' "$2" >bad.txt
  refuses 2 "$1" on_reference card.png out.png --recipe bad.txt
}
bad_recipe "use a later release" '# clfilter recipe 2\n--median 3'
bad_recipe "bad.txt, line 2" '--median 3\n--medain 3'
bad_recipe "bad.txt, line 3" '\n\n--median three'
bad_recipe "never closed" "--calc 'x + 1"
bad_recipe "needs quotation marks" '--calc x + 1'
bad_recipe "go beside the recipe" '--type f32'
bad_recipe "is no step" '--recipe bad.txt'

# Pictures in a pipe are frames, and each is filtered as if it were alone.
for format in ppm png jpg; do
  on_reference card.png - --format $format --crop 0,0,64,48 >first
  on_reference card.png - --format $format --crop 50,50,64,48 >second
  cat first second first | on_reference - - --format ppm --median 3 --threshold otsu >frames
  for frame in first second first; do on_reference - - --format ppm --median 3 --threshold otsu <$frame; done | cmp - frames
  cat first second first | on_reference - series.tif --median 3
  prints "3 x 48 x 64" clfilter info series.tif
  cat first second | head -c -100 >cut
  refuses 1 "picture 2: " on_reference - - --format ppm --median 3 <cut >/dev/null
done

# A user's filter may write other channels than it reads, and look numbers up.
cat >colours.cl <<'END'
#pragma clfilter window 1
#pragma clfilter outputs 3
real filter(const Window* w) { return lookup(w, (at_channel(w, 0, 0, 0) > 100 ? 3 : 0) + channel(w)); }
END
clfilter speckle.png out.png --program colours.cl --lookup '1 2 3; 40 50 60'
on_reference speckle.png typed.png --calc 'x > 100 ? 40 : 1, x > 100 ? 50 : 2, x > 100 ? 60 : 3'
cmp typed.png out.png
