from sparkflame.commands import main

main(prog_name="sparkflame")
