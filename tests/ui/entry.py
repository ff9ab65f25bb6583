from fsocore.ui.shell import main

main()
