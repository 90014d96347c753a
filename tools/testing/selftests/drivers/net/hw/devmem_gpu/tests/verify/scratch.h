/* SPDX-License-Identifier: GPL-2.0 */
/* A temporary folder, and the verbs run without a process of their own. */
#ifndef DEVMEM_GPU_TESTS_VERIFY_SCRATCH_H
#define DEVMEM_GPU_TESTS_VERIFY_SCRATCH_H

/* Creates a folder and changes into it. Ends the program if it cannot. */
char *scratch_enter(void);

/* Removes the folder with all that is in it, and frees @path. */
void scratch_leave(char *path);

/* Runs the verb in the words of @command. The caller frees *@output. */
int run_verb(const char *command, char **output);

#endif
