. "$(dirname "$0")/common.sh"

# A named result stands wherever a second image does, and in a batch @in is each file's own.
on_reference card.png sharp.png --unsharp 1
on_reference card.png long.png --kernel gaussian:1 --as blur --from @in --add @blur --weights 2,-1
cmp sharp.png long.png
on_reference card.png badge.png --out-dir zero --format npy --add @in --weights 1,-1 --alpha separate --type f32
on_reference zero/badge.npy zeros.npy --multiply 0
cmp zero/badge.npy zeros.npy
cp card.png @card.png
on_reference card.png first.png --add @card.png
on_reference card.png second.png --multiply 2
cmp first.png second.png
refuses 2 "use @in or @blur" on_reference card.png out.png --median 3 --as blur --add @blurr
refuses 2 "--border follows --as" on_reference card.png out.png --median 3 --as a --border wrap
refuses 1 "two images of one width" on_reference card.png out.png --divide badge.png
refuses 2 "write a size as WxH" on_reference card.png out.png --median 3,3
refuses 2 "'20' is a third file" on_reference card.png out.png --bilateral 2 20

# Warnings name the option that helps.
on_reference card.png unit.npy --rescale 0,255 --type f32
prints "nearly black; --rescale" on_reference unit.npy out.png --type u8
on_reference card.png large.npy --multiply 1000 --type f32
prints "mostly clipped; --rescale" on_reference large.npy out.png --type u8
on_reference zeros.npy nan.npy --divide 0
prints "--nodata nan" on_reference nan.npy out.npy --median 3
prints "widen any gaps" on_reference nan.npy out.npy --nodata nan --fill --kernel '1 2 -0.001'
prints "to keep its fractions, give --type f32" on_reference card.png out.png --divide @in
for quiet in "unit.npy out.png --rescale auto --type u8" "nan.npy out.npy --median 3 --nodata nan" "nan.npy out.npy --median 3 --nodata none"; do
  on_reference $quiet 2>errors
  [ ! -s errors ] || fail "$(cat errors)"
done
refuses 1 "--fill needs" on_reference card.png out.png --median 3 --fill
prints "Q 0.0" on_reference speckle.png out.png --srad 2 --roi auto --time

# A step that does not exist is answered with the one that was meant.
refuses 2 "use --kernel gaussian:SIGMA" on_reference card.png out.png --blur 2

# A batch gives one table, in the order of its inputs, and a file's name stays text in a spreadsheet.
cp card.png '=a,"b".png'
on_reference '=a,"b".png' card.png --out-dir masks --crop 0,0,4,2 --calc 'x[0] >= 0' --measure masks/objects.csv
diff - masks/objects.csv <<'TABLE'
file,frame,channel,label,count,x,y,z,width,height,depth,centroid_x,centroid_y,centroid_z
"./=a,""b"".png",0,0,1,8,0,0,0,4,2,1,1.5,0.5,0
"card.png",0,0,1,8,0,0,0,4,2,1,1.5,0.5,0
TABLE
refuses 2 "must end in .csv" on_reference card.png out.png --measure card.png
echo 1,1 >weights.csv
refuses 2 "is an input" on_reference card.png out.png --kernel weights.csv --measure weights.csv
refuses 1 "there is no folder" on_reference card.png out.png --measure absent/objects.csv
