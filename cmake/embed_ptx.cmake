# Turns ${stem}.ptx into ${stem}.cpp, which defines the string_view ${variable} that ${header}
# declares. The version and the target are left to whoever loads it.
file(READ "${stem}.ptx" text)
string(REGEX REPLACE "^.*\\.address_size 64" "" text "${text}")
# A mere hint, which older versions of PTX refuse.
string(REGEX REPLACE "\\.pragma \"used_bytes_mask [0-9]+\";" "" text "${text}")
file(WRITE "${stem}.cpp" "#include \"${header}\"

constexpr char text[] = R\"embedded(${text})embedded\";
const std::string_view ${variable}(text, sizeof text - 1);
")
