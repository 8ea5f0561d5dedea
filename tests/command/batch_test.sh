. "$(dirname "$0")/common.sh"

on_reference card.png expected.png --kernel gauss7.txt
names=("a b.png" "été.png" "-dash.png" '[1,2].png' '$(touch pwned).png')
for name in "${names[@]}"; do cp card.png "./$name"; done
clfilter "${names[@]}" --out-dir new/folder --kernel gauss7.txt
for name in "${names[@]}"; do cmp expected.png "new/folder/$name"; done
[ ! -e pwned ]

# One bad file is reported, and the rest go on.
echo junk >bad.png
refuses 1 "bad.png: not an image" on_reference bad.png card.png speckle.png --out-dir jpegs --format jpg --median 2
[ "$(ls jpegs | xargs)" = "card.jpg speckle.jpg" ]
refuses 1 "no device matches" clfilter card.png speckle.png --out-dir jpegs --median 2 --device abacus

# Files that share --max-memory wait for one another.
for k in 1 2 3 4; do cp card.png copy$k.png; done
clfilter copy?.png --out-dir tight --kernel gaussian:20 --max-memory 200K
clfilter card.png expected.png --kernel gaussian:20
for k in 1 2 3 4; do cmp expected.png tight/copy$k.png; done

# What would lose a file is refused before any work.
ln -s . here
refuses 2 "would both become" clfilter card.png jpegs/card.jpg --out-dir both --format png --median 2
refuses 2 "would replace the input" clfilter card.png --out-dir here --median 2
refuses 2 "would replace the input" clfilter card.png --out-dir later/.. --median 2
refuses 2 "would replace the input" clfilter jpegs/card.jpg --out-dir . --format png --add - <card.png
mkdir masks
clfilter card.png masks/mask.npy --median 2
printf '0 1\n1 1\n' >mask.npy
refuses 2 "would replace the input" clfilter masks/mask.npy --out-dir . --median mask.npy
mkdir soft hard
ln -s ../target.png soft/card.png
ln -s ../target.png soft/speckle.png
refuses 2 "would both become" clfilter card.png speckle.png --out-dir soft --median 2
touch hard/card.png
ln hard/card.png hard/speckle.png
refuses 2 "links to one file" clfilter card.png speckle.png --out-dir hard --median 2
[ ! -e both ]
cmp card.png "$project/images/card.png"
