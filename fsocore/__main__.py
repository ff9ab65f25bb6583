from fsocore.cli.main import main

main()
