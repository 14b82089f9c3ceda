# Makes the static library TO from Cargo's, FROM, with no global symbol but those of the header. Otherwise Rust's
# standard library in it would clash with that of any other Rust library in the game.
if(NOT "${FROM}" IS_NEWER_THAN "${TO}")
  return()
endif()

macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../include/populace.h" declarations REGEX "^[a-z].*[ *]pop_[a-z_]+\\(")
string(REGEX MATCHALL "pop_[a-z_]+\\(" roots "${declarations}")
list(TRANSFORM roots REPLACE "(.*)\\(" "--undefined=\\1")

# lld learns the processor from an object file, and not from an archive. So the first member is given by itself too.
run("${AR}" t "${FROM}" OUTPUT_VARIABLE members)
string(REGEX MATCH "^[^\n]+" first "${members}")
run("${AR}" p "${FROM}" "${first}" OUTPUT_FILE "${TO}.first.o")
run("${LINKER}" --relocatable ${roots} "${TO}.first.o" "${FROM}" -o "${TO}.o")

# Section groups are dissolved. Otherwise the game's linker would keep only one of ours and another library's of the same
# name, and lose symbols that are local here. Not every linker can do this itself.
run("${OBJCOPY}" --wildcard "--keep-global-symbol=pop_*" --remove-section=.group
  --remove-section=.llvmbc --remove-section=.llvmcmd "${TO}.o")
file(REMOVE "${TO}")
run("${AR}" rcs "${TO}" "${TO}.o")
file(REMOVE "${TO}.o" "${TO}.first.o")
