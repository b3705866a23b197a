/* Fuzzes the parser, verifier and printer: what is accepted prints as a text that is canonical. */
#include "ir/syntax.h"
#include "mutator.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    retire_when_large();
    Diagnostic error = {0};
    Op *module = read_module(lasting_source("input", bytes, size), &error);
    if (!module) {
        render_refusal(&error);
        return 0;
    }
    Text first = {0}, second = {0};
    print_module(&first, module);
    module = read_module(lasting_source("printed", first.bytes, first.length), &error);
    require(module, "printed IR can be read", error.message);
    print_module(&second, module);
    require_same(&first, &second, "printed IR is a fixed point");
    return 0;
}
