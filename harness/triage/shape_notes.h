// Which launches a subject was wrong in, and which it was right in.
#pragma once

#include <set>
#include <span>
#include <string>

#include "generate/domain.h"
#include "model/case.h"
#include "model/kind.h"

namespace atomcheck::triage {

// "a block of 16x2 threads", or "a grid of 1x2 blocks".
std::string launch_text(const Case& input);

// ". It fails in blocks of 16, 48; it passes in ...", for the cases with that shape_caveat().
// `failed` points into `cases`.
std::string shapes_text(const generate::Domain& domain, Kind caveat, std::span<const Case> cases,
                        const std::set<const Case*>& failed);

}  // namespace atomcheck::triage
