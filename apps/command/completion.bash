# Bash completion for clfilter. The options come from the command's own help.
_clfilter() {
  local word=${COMP_WORDS[COMP_CWORD]} choices='' form=()
  case ${COMP_WORDS[1]} in devices | kernel | check | tune) form=("${COMP_WORDS[1]}") ;; esac
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --border) choices='clamp symmetric reflect101 wrap zero constant: valid keep' ;;
    --alpha) choices='auto premultiply keep separate' ;;
    --domain) choices='exp linear' ;;
    --type) choices='u8 u16 f32 f64' ;;
    --format) choices='png jpg bmp tga npy' ;;
    --device) choices='auto nvidia amd intel pocl opencl cuda reference' ;;
    --kernel | --stencil | kernel) choices='gaussian: box: ones: sobel-x sobel-y laplacian sharpen emboss' ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$1" "${form[@]}" --help | grep -oE -- '--[a-z0-9-]+' | sort -u)
      elif ((COMP_CWORD == 1)); then
        choices='devices kernel check tune'
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]:-} != *: ]] || compopt -o nospace
  # Where a word may be a file too.
  if ((COMP_CWORD == 1)) || [[ $choices == gaussian* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -F _clfilter clfilter
