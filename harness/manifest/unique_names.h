// Tells apart the subjects of a manifest that would get the same name.
#pragma once

#include <string>
#include <vector>

#include "model/subject.h"

namespace atomcheck::manifest {

struct ListedSubject {
  Subject subject;
  std::string place;   // "file:line"
  bool named = false;  // by the user
};

// Lengthens default names that clash. Throws UserError if the user's own names do, or if a subject
// is listed twice.
std::vector<Subject> with_unique_names(std::vector<ListedSubject> listed);

}  // namespace atomcheck::manifest
