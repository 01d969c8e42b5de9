"""Size limits. Larger input is refused, or handled in a simpler way that the docs describe."""

TEXT_BYTES = 32 * 1024
TITLE_CHARS = 200
LABEL_CHARS = 100
SOURCE_CHARS = 2000
TAGS = 50
QUERY_BYTES = 1024 * 1024
PARSED_FILE_BYTES = 2 * 1024 * 1024
SEARCHED_FILE_BYTES = 64 * 1024 * 1024  # by the text guards of `check`
IMPORTED_FILE_BYTES = 512 * 1024 * 1024
MATCHED_END_CHARS = 64 * 1024  # how much of each end of a command or its output is read
PATTERN_BYTES = 2 * 1024
EXAMPLE_BYTES = 4 * 1024
GLOB_BYTES = 1024
GLOBS_PER_GUARD = 32
EXPANDED_GLOB_BYTES = 8 * 1024  # all of a guard's, with their braces spelled out
VARIABLES_PER_GUARD = 16  # list variables in a pattern, groups in an expression, and uses in a fix
GUARD_SECONDS = 1.0  # of CPU time, for one text guard on one file
FILE_GUARDS_SECONDS = 5.0  # for all guards on one file
GUARDS_PER_MEMORY = 8
GUARDS_PER_CHANNEL = 2000
MATCHES_PER_GUARD = 1000  # in one file
COMMITS_READ = 10_000  # the newest, for leads
