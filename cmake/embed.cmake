# cmake -DFOLDER=cl -DOUTPUT=file.cpp -P embed.cmake
# Writes the definition of embedded_sources(), for programs that link the static library and ship no .cl files.
file(GLOB_RECURSE sources RELATIVE "${FOLDER}" "${FOLDER}/*.cl" "${FOLDER}/*.c")
set(code "#include \"context/sources.hpp\"\n\nstd::span<const clfilter::detail::EmbeddedSource> clfilter::detail::embedded_sources() {\n")
string(APPEND code "  using namespace std::string_view_literals;\n  static constexpr EmbeddedSource all[] = {\n")
foreach(name IN LISTS sources)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND code "    {\"${name}\", R\"cl_source(${text})cl_source\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}  };\n  return all;\n}\n")
