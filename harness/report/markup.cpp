#include "report/markup.h"

#include <boost/nowide/convert.hpp>

namespace atomcheck::report {

std::string escaped(std::string_view text) {
  std::wstring safe;
  for (const wchar_t letter : boost::nowide::widen(text.data(), text.size())) {
    switch (letter) {
      case L'&': safe += L"&amp;"; break;
      case L'<': safe += L"&lt;"; break;
      case L'>': safe += L"&gt;"; break;
      case L'"': safe += L"&quot;"; break;
      case L'\n':
      case L'\t': safe += letter; break;
      default: safe += letter < L' ' || letter == 0xfffe || letter == 0xffff ? L'\ufffd' : letter;
    }
  }
  return boost::nowide::narrow(safe);
}

}  // namespace atomcheck::report
