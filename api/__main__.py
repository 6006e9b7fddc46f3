from skilllog.cli import main

main()
