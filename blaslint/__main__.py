from blaslint.cli import main

main(prog_name="blaslint")
