# shellcheck shell=bash
# Completion of portent in bash. The program itself says what may come next.

_portent() {
    local words=() answer=() index word
    # Bash splits words at = and :, which the program wants whole.
    local line=${COMP_LINE:0:COMP_POINT} starts=()
    for ((index = 0; index <= COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        ((index < COMP_CWORD)) || word=${line#"${line%%[![:space:]]*}"}
        if ((index == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=("$word")
            starts+=("$index")
        else
            words[-1]+=$word
        fi
        line=${line#*"$word"}
    done

    mapfile -t answer < <("${words[0]/#\~/$HOME}" completion --next -- "${words[@]:1}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]:-} in
    words)
        local kept=${words[-1]%"$2"}
        for word in "${answer[@]:1}"; do
            word=${word%%$'\t'*}
            COMPREPLY+=("${word#"$kept"}")
        done
        ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    command\ *)
        index=${answer[0]#command }
        if declare -F _command_offset >/dev/null; then
            _command_offset "${starts[index]}"
        elif ((index == ${#words[@]} - 1)) && [[ $2 != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
        else
            compopt -o default
        fi
        ;;
    esac
}

complete -F _portent portent
