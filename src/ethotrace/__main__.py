from ethotrace.cli import main

main()
