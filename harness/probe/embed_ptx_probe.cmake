# Turns ${stem}.ptx into ${stem}.cpp. The version and the target are left to the subject's file.
file(READ "${stem}.ptx" text)
string(REGEX REPLACE "^.*\\.address_size 64" "" text "${text}")
file(WRITE "${stem}.cpp" "#include \"probe/embedded.h\"

constexpr char text[] = R\"embedded(${text})embedded\";
const std::string_view atomcheck::probe::embedded::ptx_probe_text(text, sizeof text - 1);
")
