# Made from the operations' descriptors by the build target `generate`. Do not edit.
# Bash completion for clfilter. The options come from the command's own help.
_clfilter() {
  local word=${COMP_WORDS[COMP_CWORD]} choices='' files='' form=()
  case ${COMP_WORDS[1]} in devices | info | kernel | check | tune) form=("${COMP_WORDS[1]}") ;; esac
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --kernel | kernel) choices='gaussian: box: ones: sobel-x sobel-y laplacian sharpen emboss' files=yes ;;
    --convolve) choices='gaussian: box: ones: sobel-x sobel-y laplacian sharpen emboss' files=yes ;;
    --stencil) choices='gaussian: box: ones: sobel-x sobel-y laplacian sharpen emboss' files=yes ;;
    --median) choices='disk: ball: diamond: cross:' files=yes ;;
    --percentile) choices='disk: ball: diamond: cross:' files=yes ;;
    --erode) choices='disk: ball: diamond: cross:' files=yes ;;
    --dilate) choices='disk: ball: diamond: cross:' files=yes ;;
    --open) choices='disk: ball: diamond: cross:' files=yes ;;
    --close) choices='disk: ball: diamond: cross:' files=yes ;;
    --top-hat) choices='disk: ball: diamond: cross:' files=yes ;;
    --black-hat) choices='disk: ball: diamond: cross:' files=yes ;;
    --lee) choices='disk: ball: diamond: cross:' files=yes ;;
    --kuan) choices='disk: ball: diamond: cross:' files=yes ;;
    --frost) choices='disk: ball: diamond: cross:' files=yes ;;
    --rescale) choices='auto' ;;
    --border) choices='clamp symmetric reflect101 wrap zero constant: valid keep ignore' ;;
    --alpha) choices='auto premultiply keep separate' ;;
    --method) choices='auto direct fft' ;;
    --roi) choices='auto' ;;
    --domain) choices='auto exp linear' ;;
    --window) choices='disk: ball: diamond: cross:' files=yes ;;
    --format) choices='png jpg tif bmp tga npy' ;;
    --type) choices='u8 u16 f32 f64 i8 i16 u32 i32 f16 bool' ;;
    --palette) choices='classes colours' ;;
    --device) choices='auto nvidia amd intel pocl opencl cuda reference' ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$1" "${form[@]}" --help | grep -oE -- '--[a-z0-9-]+' | sort -u)
      elif ((COMP_CWORD == 1)); then
        choices='devices info kernel check tune' files=yes
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]:-} != *: ]] || compopt -o nospace
  if [[ $files ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -F _clfilter clfilter
