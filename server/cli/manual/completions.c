#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/manual/manual.h"

typedef enum { NOTHING, FILES, FOLDERS, WORDS } offer;

// What a shell offers as the flag's value.
static offer offer_for(const tw_flag *flag) {
    const char *value = flag->value ? flag->value : "";
    if (tw_flag_takes_file(flag)) {
        return FILES;
    }
    if (strcmp(value, "DIR") == 0) {
        return FOLDERS;
    }
    return value[0] && (islower((unsigned char)value[0]) || strchr(flag->help, '`')) ? WORDS
                                                                                     : NOTHING;
}

static void write_words(const tw_flag *flag) {
    if (!strchr(flag->help, '`')) {
        fputs(flag->value, stdout);
    }
    const char *separator = "";
    for (const char *at = flag->help; (at = strchr(at, '`'));) {
        size_t length = strcspn(++at, "`");
        printf("%s%.*s", separator, (int)length, at);
        at += length + (at[length] != '\0');
        separator = " ";
    }
}

// For the inside of single quotes. Each character of `special` gets a backslash.
static void write_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", stdout);
        } else if (*text != '`') {
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

static void write_command_names(void) {
    for (size_t i = 0; i < tw_command_count; i++) {
        printf("%s%s", i > 0 ? " " : "", tw_commands[i]->name);
    }
}

static void write_bash_value(const tw_command *command, const tw_flag *flag) {
    static const char *const actions[] = {
        [NOTHING] = "", [FILES] = "-f", [FOLDERS] = "-d", [WORDS] = "-W '"};
    printf("    '%s --%s='", command->name, flag->name);
    if (tw_flag_takes_next_word(flag)) {
        printf(" | '%s --%s'", command->name, flag->name);
    }
    printf(") offer=(%s", actions[offer_for(flag)]);
    if (offer_for(flag) == WORDS) {
        write_words(flag);
        putchar('\'');
    }
    puts(") ;;");
}

static void write_bash_command(const tw_command *command) {
    for (size_t i = 0; i < command->flag_count; i++) {
        if (command->flags[i].value) {
            write_bash_value(command, &command->flags[i]);
        }
    }
    printf("    '%s '*) [[ $word != -* ]] || offer=(-W '--help", command->name);
    for (size_t i = 0; i < command->flag_count; i++) {
        printf(" --%s", command->flags[i].name);
    }
    puts("') ;;");
}

void tw_write_bash_completion(void) {
    fputs("# Completion of tickwork for bash.\n"
          "_tickwork() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local offer=(-f) commands='",
          stdout);
    write_command_names();
    puts("'\n"
         "    # bash splits --flag=value into three words.\n"
         "    if [[ $word == = ]]; then\n"
         "        before+='=' word=\n"
         "    elif [[ $before == = ]]; then\n"
         "        before=${COMP_WORDS[COMP_CWORD - 2]}=\n"
         "    fi\n"
         "    case \"${COMP_WORDS[1]} $before\" in");
    for (size_t i = 0; i < tw_command_count; i++) {
        write_bash_command(tw_commands[i]);
    }
    puts("    'help '*) offer=(-W \"$commands\") ;;\n"
         "    esac\n"
         "    ((COMP_CWORD > 1)) || offer=(-W \"$commands help --help --version\")\n"
         "    [[ ${offer[*]} != -[fd] ]] || compopt -o filenames 2>/dev/null\n"
         "    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
         "}\n"
         "complete -F _tickwork tickwork");
}

static void write_zsh_flag(const tw_flag *flag) {
    static const char *const actions[] = {
        [NOTHING] = " ", [FILES] = "_files", [FOLDERS] = "_files -/", [WORDS] = "("};
    const char *joint = tw_flag_takes_next_word(flag) ? "=" : flag->value ? "=-" : "";
    printf("        '%s--%s%s[", flag->kind == TW_FLAG_LIST ? "*" : "", flag->name, joint);
    write_quoted(flag->help, "[]:\\");
    putchar(']');
    if (flag->value) {
        printf("%s%s:%s", tw_flag_takes_next_word(flag) ? ":" : "::", flag->value,
               actions[offer_for(flag)]);
    }
    if (offer_for(flag) == WORDS) {
        write_words(flag);
        putchar(')');
    }
    puts("' \\");
}

void tw_write_zsh_completion(void) {
    puts("#compdef tickwork\nlocal -a subcommands=(");
    for (size_t i = 0; i < tw_command_count; i++) {
        printf("    '%s:", tw_commands[i]->name);
        write_quoted(tw_commands[i]->summary, "");
        puts("'");
    }
    puts(")\n"
         "if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
         "    compadd -- --help --version\n"
         "    return\n"
         "elif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (size_t i = 0; i < tw_command_count; i++) {
        printf("%s)\n    _arguments -S \\\n", tw_commands[i]->name);
        for (size_t j = 0; j < tw_commands[i]->flag_count; j++) {
            write_zsh_flag(&tw_commands[i]->flags[j]);
        }
        puts("        '--help[list the flags]' '*:file:_files'\n    ;;");
    }
    puts("esac");
}

static void write_fish_flag(const tw_command *command, const tw_flag *flag) {
    static const char *const actions[] = {[NOTHING] = " -f",
                                          [FILES] = " -F",
                                          [FOLDERS] = " -f -a '(__fish_complete_directories)'",
                                          [WORDS] = " -f -a '"};
    printf("complete -c tickwork -n '__tickwork_runs %s' -l %s%s%s", command->name, flag->name,
           tw_flag_takes_next_word(flag) ? " -r" : "", flag->value ? actions[offer_for(flag)] : "");
    if (offer_for(flag) == WORDS) {
        write_words(flag);
        putchar('\'');
    }
    fputs(" -d '", stdout);
    write_quoted(flag->help, "\\");
    puts("'");
}

void tw_write_fish_completion(void) {
    puts("# Completion of tickwork for fish.\n"
         "function __tickwork_runs\n"
         "    set -l words (commandline -opc)\n"
         "    contains -- \"$words[2]\" $argv\n"
         "end\n"
         "complete -c tickwork -l help -d 'list the commands or flags'\n"
         "complete -c tickwork -n '__tickwork_runs \"\"' -l version -d 'print the version'");
    for (size_t i = 0; i < tw_command_count; i++) {
        const tw_command *command = tw_commands[i];
        printf("complete -c tickwork -n '__tickwork_runs \"\" help' -f -a %s -d '", command->name);
        write_quoted(command->summary, "\\");
        puts("'");
        for (size_t j = 0; j < command->flag_count; j++) {
            write_fish_flag(command, &command->flags[j]);
        }
    }
}
