// Objects as bytes, for the gathers of a Communicator.
#pragma once

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>

namespace shakedown {

template <class Object>
std::string pack(const Object& object) {
  std::ostringstream bytes;
  boost::archive::binary_oarchive(bytes) << object;
  return bytes.str();
}

template <class Object>
std::vector<Object> unpack_each(const std::vector<std::string>& packed) {
  std::vector<Object> objects;
  objects.reserve(packed.size());
  for (const std::string& one : packed) {
    std::istringstream bytes(one);
    boost::archive::binary_iarchive(bytes) >> objects.emplace_back();
  }
  return objects;
}

}  // namespace shakedown
