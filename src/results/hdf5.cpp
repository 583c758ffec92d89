#include "results/hdf5.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace shakedown::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

// HDF5 signals failure with a negative result, and keeps the reason on its error stack.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string reason = "unknown error";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  throw run_error("HDF5: {}", reason);
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

template <class Element>
hid_t new_type() {
  if constexpr (std::is_same_v<Element, std::string>) {
    const hid_t type = checked(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, H5T_VARIABLE));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
  }
  if constexpr (std::is_same_v<Element, float>) return H5Tcopy(H5T_NATIVE_FLOAT);
  return H5Tcopy(std::is_same_v<Element, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
}

// Calls write(type, buffer) with the elements as HDF5 wants them.
template <class Element, class Write>
void write_elements(const std::vector<Element>& elements, const Write& write) {
  const Handle type(new_type<Element>());
  if constexpr (std::is_same_v<Element, std::string>) {
    std::vector<std::string> texts(elements.size());
    std::ranges::transform(elements, texts.begin(), valid_utf8);
    std::vector<const char*> pointers(texts.size());
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    write(type, static_cast<const void*>(pointers.data()));
  } else {
    write(type, elements.data());
  }
}

// Calls read(type, buffer) to fill `count` elements.
template <class Element, class Read>
std::vector<Element> read_elements(std::size_t count, const Read& read) {
  const Handle type(new_type<Element>());
  std::vector<Element> elements(count);
  if (count == 0) return elements;
  if constexpr (std::is_same_v<Element, std::string>) {
    std::vector<char*> pointers(count);
    checked(read(type, static_cast<void*>(pointers.data())));
    for (std::size_t i = 0; i < count; ++i) {
      if (pointers[i] != nullptr) elements[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    checked(read(type, elements.data()));
  }
  return elements;
}

// The same for whichever kind of element is stored. Other kinds give nothing.
template <class Read>
std::vector<Value> read_as_values(hid_t stored_type, std::size_t count, const Read& read) {
  const auto widen = [](const auto& elements) {
    return std::vector<Value>(elements.begin(), elements.end());
  };
  const H5T_class_t kind = H5Tget_class(stored_type);
  if (kind == H5T_INTEGER) return widen(read_elements<std::int64_t>(count, read));
  if (kind == H5T_FLOAT) return widen(read_elements<double>(count, read));
  if (H5Tis_variable_str(stored_type) > 0) return widen(read_elements<std::string>(count, read));
  return {};
}

std::size_t element_count(hid_t new_space) {
  return static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Handle(new_space))));
}

hid_t new_ordered_properties(hid_t kind) {
  const hid_t properties = checked(H5Pcreate(kind));
  checked(H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return properties;
}

void silence_error_printing() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

// A published file never changes, and locks fail on some cluster file systems.
hid_t new_unlocked_access() {
  silence_error_printing();
  const hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, false, true));
  return access;
}

auto dataset_reader(hid_t dataset) {
  return [dataset](hid_t type, void* buffer) {
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
  };
}

}  // namespace

Object::Object(std::int64_t id)
    : id_(new std::int64_t(checked(id)), [](const std::int64_t* held) {
        H5Idec_ref(*held);
        delete held;
      }) {}

Object Object::create_in_memory() {
  silence_error_printing();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, std::size_t{1} << 20, false));
  // The oldest format that can hold it, so that old libraries read what new ones wrote.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
  return Object(H5Fcreate("/dev/null/in-memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

Object Object::create_on_disk(const std::filesystem::path& path) {
  return Object(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, Handle(new_unlocked_access())));
}

Object Object::open_file(const std::filesystem::path& path) {
  return Object(H5Fopen(path.c_str(), H5F_ACC_RDONLY, Handle(new_unlocked_access())));
}

void Object::flush() const { checked(H5Fflush(id(), H5F_SCOPE_GLOBAL)); }

std::string Object::file_image() const {
  flush();
  std::string image(static_cast<std::size_t>(checked(H5Fget_file_image(id(), nullptr, 0))), '\0');
  checked(H5Fget_file_image(id(), image.data(), image.size()));
  return image;
}

Object Object::add_group(const std::string& name) {
  const Handle properties(new_ordered_properties(H5P_GROUP_CREATE));
  return Object(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT));
}

template <class Element>
Object Object::add_array(const std::string& name, const std::vector<std::size_t>& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  return Object(H5Dcreate2(id(), name.c_str(), Handle(new_type<Element>()), space, H5P_DEFAULT,
                           H5P_DEFAULT, H5P_DEFAULT));
}

template <class Element>
void Object::write_rows(std::size_t first, const std::vector<Element>& elements) {
  if (elements.empty()) return;
  const Handle space(H5Dget_space(id()));
  std::array<hsize_t, 2> extents{1, 1};
  checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  const std::array<hsize_t, 2> start{first, 0};
  extents[0] = elements.size() / extents[1];
  checked(
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  const Handle given(H5Screate_simple(2, extents.data(), nullptr));
  checked(H5Dwrite(id(), Handle(new_type<Element>()), given, space, H5P_DEFAULT, elements.data()));
}

template Object Object::add_array<float>(const std::string&, const std::vector<std::size_t>&);
template Object Object::add_array<std::int64_t>(const std::string&,
                                                const std::vector<std::size_t>&);
template void Object::write_rows(std::size_t, const std::vector<float>&);
template void Object::write_rows(std::size_t, const std::vector<std::int64_t>&);

template <class Element>
Object Object::write_dataset(const std::string& name, const std::vector<Element>& elements,
                             const std::vector<std::size_t>& shape) {
  const Object dataset = add_array<Element>(name, shape);
  if (element_count(H5Dget_space(dataset.id())) != elements.size()) {
    throw run_error("the dataset {} does not fill its axes", name);
  }
  if (elements.empty()) return dataset;
  write_elements(elements, [&](hid_t type, const void* buffer) {
    checked(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer));
  });
  return dataset;
}

Object Object::add_axis(const std::string& name, const std::vector<std::int64_t>& labels) {
  const Object axis = write_dataset(name, labels, {labels.size()});
  checked(H5DSset_scale(axis.id(), name.c_str()));
  return axis;
}

template <class Element>
Object Object::add_dataset(const std::string& name, const std::vector<Element>& elements,
                           const std::vector<Object>& axes) {
  std::vector<std::size_t> shape;
  shape.reserve(axes.size());
  for (const Object& axis : axes) shape.push_back(element_count(H5Dget_space(axis.id())));
  const Object dataset = write_dataset(name, elements, shape);
  for (unsigned i = 0; i < axes.size(); ++i) {
    checked(H5DSattach_scale(dataset.id(), axes[i].id(), i));
  }
  return dataset;
}

void Object::set(const std::string& name, const Value& value) {
  const auto write = [&](hid_t type, const void* buffer) {
    const Handle attribute(H5Acreate2(id(), name.c_str(), type, Handle(H5Screate(H5S_SCALAR)),
                                      H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, buffer));
  };
  std::visit([&](const auto& held) { write_elements(std::vector{held}, write); }, value);
}

void Object::set(const Attributes& attributes) {
  for (const auto& [name, value] : attributes) set(name, value);
}

Object Object::child(const std::string& name) const {
  return Object(H5Oopen(id(), name.c_str(), H5P_DEFAULT));
}

std::vector<std::string> Object::children() const {
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Literate(id(), H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

Attributes Object::attributes() const {
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Aiterate2(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  Attributes found;
  for (const std::string& name : names) {
    const Handle attribute(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
    if (element_count(H5Aget_space(attribute)) != 1) continue;
    const auto read = [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer); };
    for (Value& value : read_as_values(Handle(H5Aget_type(attribute)), 1, read)) {
      found.emplace(name, std::move(value));
    }
  }
  return found;
}

template <class Element>
std::vector<Element> Object::read() const {
  return read_elements<Element>(element_count(H5Dget_space(id())), dataset_reader(id()));
}

std::vector<Value> Object::read_values() const {
  return read_as_values(Handle(H5Dget_type(id())), element_count(H5Dget_space(id())),
                        dataset_reader(id()));
}

std::string library_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  return fmt::format("{}.{}.{}", major, minor, release);
}

template Object Object::add_dataset(const std::string&, const std::vector<std::int64_t>&,
                                    const std::vector<Object>&);
template Object Object::add_dataset(const std::string&, const std::vector<double>&,
                                    const std::vector<Object>&);
template Object Object::add_dataset(const std::string&, const std::vector<std::string>&,
                                    const std::vector<Object>&);
template std::vector<std::int64_t> Object::read() const;
template std::vector<double> Object::read() const;
template std::vector<std::string> Object::read() const;

}  // namespace shakedown::hdf5
