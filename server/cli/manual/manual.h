// The man page and the shells' completions, made from the tables of commands and flags. The build
// runs these writers, which print on standard output; they are not in the tickwork program.
#pragma once

void tw_write_man_page(void);
void tw_write_bash_completion(void);
void tw_write_zsh_completion(void);
void tw_write_fish_completion(void);
