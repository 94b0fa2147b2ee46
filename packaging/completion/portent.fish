# Completion of portent in fish. The program itself says what may come next.

function __portent_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l answer ($words[1] completion --next -- $words[2..] "$typed" 2>/dev/null)
    switch "$answer[1]"
        case words
            string join \n -- $answer[2..]
        case files
            # Fish offers paths to a command that it does not know.
            complete -C "__portent_path $typed"
        case folders
            complete -C "__portent_path $typed" | string match -- '*/'
        case 'command *'
            set -l first (math (string split -f2 ' ' $answer[1]) + 1)
            complete -C (string join ' ' -- (string escape -- $words[$first..]) "$typed")
    end
end

complete -c portent -f -a '(__portent_complete)'
