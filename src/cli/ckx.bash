# shellcheck shell=bash
# Bash completion for ckx. The candidates come from ckx itself.
_ckx() {
    local line=${COMP_LINE:0:COMP_POINT} words typed candidate done_part
    read -r -a words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    typed=${words[-1]}
    # Bash replaces only what follows the last colon or equals sign.
    done_part=${typed%"${typed##*[:=]}"}
    COMPREPLY=()
    while IFS= read -r candidate; do
        printf -v candidate %q "${candidate#"$done_part"}"
        COMPREPLY+=("$candidate")
    done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
    if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[:=.] ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _ckx ckx
