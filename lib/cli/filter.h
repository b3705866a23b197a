/* The main of every program that is one step. */
#pragma once

#include "transform/step.h"

int filter_main(const Step *step, int argc, char **argv);
