// What a scan knows of the functions in a source file. Types are C++ text with every namespace
// written out, in which $0, $1 and so on stand for the function's template parameters.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace atomcheck::scan {

// How an enum's or a bool's values are written, by their numbers.
using Constants = std::map<std::int64_t, std::string>;

struct Parameter {
  std::string name;
  std::string type;
  std::string written;  // the type in the author's words, typedefs and all
  bool has_default = false;
  bool is_tag = false;  // of a class without data
  Constants constants;
};

enum class Sort : std::uint8_t { type, value, other };

struct TemplateParameter {
  std::string name;
  Sort sort = Sort::type;
  bool has_default = false;  // or it is a pack, which may be empty
  Constants constants;
};

// How a member function gets its object.
enum class Receiver : std::uint8_t {
  none,            // it is no member, or a static one
  plain,           // Class()
  from_pointer,    // Class(pointer)
  from_reference,  // Class(cell)
  from_array,      // Class(pointer, count)
  aggregate,       // Class{pointer}
  cell,            // the object is the cell
};

struct Function {
  std::string scope;       // "ns::Class<$0>::", or nothing
  std::string class_name;  // "Class", for a member
  std::string name;
  std::vector<std::string> arguments;  // the template arguments that a call must state
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;

  std::vector<TemplateParameter> template_parameters;  // its classes', then its own
  std::size_t class_parameters = 0;
  std::vector<Parameter> parameters;
  std::string result;
  Receiver receiver = Receiver::none;
  bool is_kernel = false;
  bool is_hidden = false;  // private or protected

  bool holds_atomic = false;       // its own body has a built-in atomic, or assembly with one
  std::set<std::string> mentions;  // the identifiers in its body
};

// Numbers of lines, each with its file.
using SourceLines = std::set<std::pair<std::string, std::uint32_t>>;

bool has_line_among(const Function& function, const SourceLines& lines);

// "ns::Class::name", with no template arguments.
std::string qualified_name(const Function& function);

// Whether a call's arguments settle the template parameter at this position.
bool is_deduced(const Function& function, std::size_t position);

// How many of its own template arguments a call states: up to the last that is not deduced.
std::size_t stated_argument_count(const Function& function, bool with_defaults = true);

// The same for each overload and specialization on every target, and different among them.
std::string signature_of(const Function& function);

}  // namespace atomcheck::scan
