// Reports as JSON.
#pragma once

#include <filesystem>
#include <string>

#include "model/report.h"

namespace atomcheck::codec {

// Bytes that are not UTF-8 become U+FFFD.
std::string report_json(const Report& report);

// What `atomcheck list` writes.
std::string subjects_json(const std::vector<Subject>& subjects);

// Throws a UserError that names the file and what is wrong with it.
Report read_report(const std::filesystem::path& file);

}  // namespace atomcheck::codec
