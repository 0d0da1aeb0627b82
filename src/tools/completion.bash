# shellcheck shell=bash disable=SC2034,SC2154
# Completion for tepui. bash-completion provides the helpers, and the variables that they set.

_tepui() {
    local cur prev words cword choices i
    _init_completion || return
    for ((i = 2; i < cword; i++)); do
        if [[ ${words[i]} == -- ]]; then
            _command_offset $((i + 1))
            return
        fi
    done
    case $cword,$prev,${words[1]} in
        1,*) choices="run selftest info sim compile --help --version" ;;
        *,--driver,*) choices="panfrost radeon zink" ;;
        *,--sim,* | *,--gpu,*) choices="vangogh navi21 mali-t760 mali-t820 mali-t830 mali-t860 mali-t880" ;;
        *,--target,*) choices="nir spirv gfx1030 mali-t860" ;;
        *,--report,* | *,--output,* | *,--stats,sim) ;;
        *) [[ $cur != -* ]] || choices=$("$1" "${words[1]}" --help 2>&1 | grep -oE -- '--[a-z][a-z-]+') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -o default -F _tepui tepui
