// The little of HDF5 that results need, with handles that close themselves and errors that throw.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace shakedown::hdf5 {

// A file, a group or a dataset. Elements are std::int64_t, double or std::string.
class Object {
 public:
  // Files are made in memory and published whole, so HDF5 never locks or half-writes one on disk.
  static Object create_in_memory();
  // For one too large for memory, under a name that nothing reads until it is whole.
  static Object create_on_disk(const std::filesystem::path& path);
  static Object open_file(const std::filesystem::path& path);
  [[nodiscard]] std::string file_image() const;
  void flush() const;

  Object add_group(const std::string& name);
  // A dataset that labels the positions along a dimension, as xarray expects.
  Object add_axis(const std::string& name, const std::vector<std::int64_t>& labels);
  template <class Element>
  Object add_dataset(const std::string& name, const std::vector<Element>& elements,
                     const std::vector<Object>& axes);
  // A dataset of float or std::int64_t, of one or two dimensions, to be filled by whole rows.
  template <class Element>
  Object add_array(const std::string& name, const std::vector<std::size_t>& shape);
  template <class Element>
  void write_rows(std::size_t first, const std::vector<Element>& elements);
  void set(const std::string& name, const Value& value);
  void set(const Attributes& attributes);

  [[nodiscard]] Object child(const std::string& name) const;
  // In the order in which they were added.
  [[nodiscard]] std::vector<std::string> children() const;
  // The scalar ones.
  [[nodiscard]] Attributes attributes() const;
  template <class Element>
  [[nodiscard]] std::vector<Element> read() const;
  [[nodiscard]] std::vector<Value> read_values() const;

 private:
  explicit Object(std::int64_t id);
  [[nodiscard]] std::int64_t id() const { return *id_; }
  template <class Element>
  Object write_dataset(const std::string& name, const std::vector<Element>& elements,
                       const std::vector<std::size_t>& shape);

  std::shared_ptr<const std::int64_t> id_;
};

std::string library_version();

}  // namespace shakedown::hdf5
