/* Faults that give a command a configuration which could crash or block it. */
#ifndef SOAK_CONFIG_FAULTS_H
#define SOAK_CONFIG_FAULTS_H

#include "round.h"

/* Runs `resume --all` while opening the configuration file blocks. The round must run alone. */
void config_faults_resume_all(struct round *round, bool is_first_fault);
/* Removes the blocking file, which a round that fails leaves behind. */
void config_faults_clean_up(void);
/* Starts a `suspend` of @pid with a role regex on which the C library would crash. */
void config_faults_give_bad_regex(struct round *round, pid_t pid);

#endif
