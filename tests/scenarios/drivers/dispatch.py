"""The parts of the C and Go drivers that name each job. They are made from the table of jobs."""

from core.api.enums import ENUMS
from core.api.model import in_go
from core.api.table import ALL_OPTIONS, JOBS

C_ENUMS = {enum.name: enum.c_type for enum in ENUMS}
C_PRINTERS = {
    "u64": "COUNT",
    "Option<u64>": "COUNT_IF_KNOWN",
    "bool": "FACT",
    "Option<Digest>": "DIGEST",
    "Duration": "TIME",
}


def c_options(options):
    lines = [f"{options.c_type} options = {{.size = sizeof options}};"]
    for it in options.fields:
        if it.type.rust in C_ENUMS:
            lines.append(f"OPTION_ENUM({it.name}, {C_ENUMS[it.type.rust]}_name);")
        else:
            # A callback or a token has no flag, and is known by its own name.
            lines.append(f"OPTION_{(it.type.flag or it.name).upper()}({it.name});")
            lines += [f"HAS({it.name});"] * it.type.has_flag
    return "\n".join(lines)


def c_field(it):
    if it.type.rust in C_ENUMS:
        return f"PRINT_ENUM({it.name}, {C_ENUMS[it.type.rust]}_name);"
    return f"PRINT_{C_PRINTERS[it.type.rust]}({it.name});"


def c_job(job):
    arguments = "".join(f'ARGUMENT_{it.name.upper()}("{n}"), ' for n, it in job.arguments.items())
    return f"""if (strcmp(job, "{job.name}") == 0) {{
        {c_options(job.options)}
        {job.report.c_type} report = {{.size = sizeof report}};
        holecopy_status status = holecopy_{job.name}({arguments}&options, &report, &error);
        {" ".join(map(c_field, job.report.fields))}
        return status;
    }}\n"""


def for_c():
    others = "".join(
        f"static {it.c_type} given_{it.c_type}(void) {{ {c_options(it)} return options; }}\n"
        for it in ALL_OPTIONS
        if it.name in ("ExtentsOptions", "ImageOptions")
    )
    return f"""{others}
    static holecopy_status run_job(const char *job) {{
        {"".join(map(c_job, JOBS))}
        errx(2, "no job is called %s", job);
    }}\n"""


def for_go():
    lines = "".join(
        f'jobs["{job.name}"] = job{{holecopy.{in_go(job.name)}, "{" ".join(job.arguments)}"}}\n'
        for job in JOBS
    )
    return f"func init() {{\n{lines}}}\n"
