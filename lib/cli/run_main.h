/* The programs that run IR. */
#pragma once

int run_main(int argc, char **argv);
int check_main(int argc, char **argv);
