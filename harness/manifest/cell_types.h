// Turns what is known of a subject's C++ types into its semantics. A type is known by its name or
// by the user's options, or else once the compiler has been asked.
#pragma once

#include <string>
#include <vector>

#include "manifest/type_names.h"
#include "model/subject.h"

namespace atomcheck::manifest {

struct FoundTypes {
  TypeFacts cell;
  TypeFacts operand;
};

// The struct whose members an option lists. Throws UserError.
TypeFacts struct_of(const std::vector<std::string>& members, std::string_view option);

bool fits(Op op, const TypeFacts& cell);

// Also drops the claims that cannot apply to such a cell.
void set_cell_type(Semantics& semantics, const TypeFacts& cell);

bool has_unknown_types(const Subject& subject);

// Throws a UserError that names the option to give, if what was found is not enough.
void complete_types(Subject& subject, const FoundTypes& found);

}  // namespace atomcheck::manifest
