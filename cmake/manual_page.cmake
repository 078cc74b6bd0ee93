# Writes PAGE, the manual page of PROGRAM, from its --help.
cmake_minimum_required(VERSION 3.20)
set(interpreter)
if(NAME STREQUAL rc_plot)
  separate_arguments(interpreter UNIX_COMMAND "${PYTHON} -B")
endif()
set(ENV{COLUMNS} 1000) # Python then gives each paragraph one line
execute_process(COMMAND ${interpreter} ${PROGRAM} --help OUTPUT_VARIABLE text RESULT_VARIABLE status)
if(NOT status EQUAL 0) # as in a build for another processor, or where Python is missing
  message(WARNING "${NAME} does not run here (${status}), so it gets no manual page")
  file(REMOVE ${PAGE})
  return()
endif()

string(REPLACE "\\" "\\e" text "\n${text}")
string(REGEX REPLACE "\n *([.'])" "\n\\\\&\\1" text "${text}")
string(REGEX REPLACE "\n([Uu]sage: *|options:|positional arguments:\n[^\n]*)" "\n" text "${text}")
# An option is set off from its help by two spaces, or by a new line.
string(REGEX REPLACE "\n +(-[^ \n]+( [^ \n]+)*)(  +|\n +)" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
string(REGEX REPLACE "\n\n(${NAME} [^\n]*)" "\n.SS \\1" text "${text}")
string(REGEX REPLACE "\n +" "\n" text "${text}")
string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
string(REGEX REPLACE "\n.PP\n(\\.[ST])" "\n\\1" text "${text}")
string(REPLACE "-" "\\-" text "${text}")
string(TOUPPER ${NAME} title)
file(WRITE ${PAGE} ".TH ${title} 1 \"\" \"rc_ensemble ${VERSION}\" \"User Commands\"
.nh
.ad l
.SH NAME
${NAME} \\- ${PURPOSE}
.SH USAGE${text}.SH SEE ALSO
The manual is in share/doc/rc_ensemble of the installation, and the presets and SLURM jobs are in
share/rc_ensemble.
")
