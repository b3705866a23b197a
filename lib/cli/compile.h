/* The two programs that deal in whole schedules. */
#pragma once

int compile_main(int argc, char **argv);
int schedule_main(int argc, char **argv);
