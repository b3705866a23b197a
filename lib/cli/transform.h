/* The main of ir-transform. */
#pragma once

int transform_main(int argc, char **argv);
