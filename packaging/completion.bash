# Bash completion for nv50cc. Commands, flags, options and passes come from the program itself.
_nv50cc() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} choices=
    [[ $word == = ]] && word=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    case $COMP_CWORD:$previous:$word in
    1:*) choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') ;;
    *:--chip:*) choices='g80 g84 gt200 gt215' ;;
    *:--emit:*) choices='ir tgsi ssa dot asm bin json' ;;
    *:--format:*) choices='tsv shader-db' ;;
    *:--profile:*) choices='compatibility core es' ;;
    *:--stage:*) choices='vertex geometry fragment' ;;
    *:--option:*) choices=$("$1" compile --list-options | grep -o '^[a-z0-9_]\+') ;;
    *:--disable-pass:*) choices=$("$1" compile --list-passes | cut -d ' ' -f 1) ;;
    *:*:-*) choices=$("$1" "$command" --usage 2>/dev/null | grep -o -- '--[a-z][a-z-]*') ;;
    2:cache:*) choices='verify clear' ;;
    2:pack:*) choices='list verify refresh' ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _nv50cc nv50cc
