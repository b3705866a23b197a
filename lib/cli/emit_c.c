#include "cli/emit_c.h"

#include "emit/emit.h"

const Option c_options[] = {
    OPTION(COptions, header, STRING, "also write a C header to FILE", .value_name = "FILE"),
    OPTION(COptions, prefix, STRING, "put this before the name of each public function"),
    {0},
};

bool emit_job(Job *job, const COptions *options, Diagnostic *error)
{
    Text *header = options->header ? NEW(Text) : NULL;
    if (header)
        PUSH(job->files, (Output){options->header, header});
    Context context;
    return resolve_context(job->module, &context, error) &&
           emit_c(job->module, &(EmitOptions){.prefix = options->prefix}, &job->output, header,
                  error);
}
