#pragma once

namespace shakedown {

// The base of objects that stand for something in a library or on a device.
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

}  // namespace shakedown
