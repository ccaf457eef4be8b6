// What the printers need to know about their reader.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"
#include "report/text.h"

namespace atomcheck::report {

struct Style {
  bool colour = false;
  bool lists_passes = true;
  std::vector<std::string> replay_command{"atomcheck", "replay"};  // the case file goes after it
};

inline std::string replay_command_for(const Finding& finding, const Style& style) {
  std::vector<std::string> words = style.replay_command;
  const std::string file = finding.case_file;
  words.push_back(file.starts_with('-') ? "./" + file : file);
  return shell_command(words);
}

}  // namespace atomcheck::report
