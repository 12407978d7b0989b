from trepsim.cli import main

main()
