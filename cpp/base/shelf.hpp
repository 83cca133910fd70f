#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace widemargin {

// Lends scratch objects to concurrent tasks, so that their memory is allocated once and stays warm.
template <class T>
class Shelf {
 public:
  class Loan {
   public:
    Loan(Shelf& shelf, std::unique_ptr<T> item) : shelf_(shelf), item_(std::move(item)) {}
    ~Loan() {
      // An item whose task threw may be half updated.
      if (std::uncaught_exceptions() > 0) return;
      std::lock_guard lock(shelf_.mutex_);
      shelf_.items_.push_back(std::move(item_));
    }
    T* operator->() const { return item_.get(); }
    T& operator*() const { return *item_; }

   private:
    Shelf& shelf_;
    std::unique_ptr<T> item_;
  };

  // The arguments construct an item if none is free.
  template <class... Arguments>
  Loan borrow(const Arguments&... arguments) {
    std::lock_guard lock(mutex_);
    if (items_.empty()) {
      items_.reserve(++made_);  // So that giving back cannot throw.
      return {*this, std::make_unique<T>(arguments...)};
    }
    std::unique_ptr<T> item = std::move(items_.back());
    items_.pop_back();
    return {*this, std::move(item)};
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> items_;
  std::size_t made_ = 0;
};

}  // namespace widemargin
