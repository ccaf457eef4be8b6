// The launches that go before and after a subject's own: set-up, and a scenario's verify.
#pragma once

#include <string>
#include <string_view>

#include "launch/image.h"
#include "model/subject.h"

namespace atomcheck::launch {

Phases phases_of(const Subject& subject);

// The launch, by one thread, of the set-up or the verify function.
Image image_of(Phase phase);

// Why a launch did not complete, with its phase in front unless that is the main one.
std::string in_phase(Phase phase, std::string_view detail);

}  // namespace atomcheck::launch
