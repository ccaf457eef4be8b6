// How a call gets a ticket lock: it draws a ticket, and waits until the lock's word shows it.
#include <utility>

#include "symbolic/variables.h"

namespace atomcheck::symbolic {

Paths Variables::draw_ticket(Path path, const Request& request) {
  const Term ticket = claim_.terms().variable(8 * request.size);
  const Term next = (ticket + 1) & low_bits(8 * request.size);
  if (path.ticket || path.section || request.size < 4 ||
      may_hold(path, !equal(request.leaves(path, Space::global, ticket), next)))
    return only(stuck(std::move(path), "it does not draw its tickets one at a time"));
  path.ticket = ticket;
  ++path.locks_taken;
  request.set_result(path, ticket);
  return only(std::move(path));
}

// Where no other thread is at work, the turn has come.
Paths Variables::wait_for_turn(Path path, const Request& request) {
  const Term other = claim_.terms().variable(8 * request.size);
  if (!request.reads() || may_hold(path, !equal(request.leaves(path, Space::global, other), other)))
    return only(stuck(std::move(path), "it changes a lock that it does not hold"));
  Paths paths;
  if (!path.undisturbed || !path.ticket) {
    Path& waiting = paths.emplace_back(path);
    if (path.ticket) assume(waiting, !equal(other, *path.ticket));
    request.set_result(waiting, other);
  }
  if (const std::optional<Term> ticket = std::exchange(path.ticket, std::nullopt)) {
    enter(path, request, *ticket);
    request.set_result(path, *ticket);
    paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace atomcheck::symbolic
