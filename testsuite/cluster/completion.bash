# shellcheck shell=bash

# completions WORD...: what the installed completion offers for the last word
completions() {
	bash -c '. "$0" && COMP_WORDS=(coppice "$@") COMP_CWORD=$# &&
		_coppice; echo "${COMPREPLY[*]}"' \
		"$COPPICE_PREFIX/share/bash-completion/completions/coppice" "$@"
}
