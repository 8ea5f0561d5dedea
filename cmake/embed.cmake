# cmake -DFOLDER=cl -DOUTPUT=file.cpp -P embed.cmake
# Writes the definition of embedded_source(), for programs that link the static library and ship no .cl files.
file(GLOB_RECURSE sources RELATIVE "${FOLDER}" "${FOLDER}/*.cl")
set(code "#include \"context/sources.hpp\"\n\nstd::string_view clfilter::detail::embedded_source(std::string_view file) {\n")
foreach(name IN LISTS sources)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND code "  if (file == \"${name}\") return R\"cl_source(${text})cl_source\";\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}  return {};\n}\n")
