// Remembers the least and greatest index of draws, for a GPU that must be told them.
#pragma once

#include "gallium/auxiliary/index_rewrite.hpp"
#include "gallium/auxiliary/movable_buffer.hpp"

#include <tsl/robin_map.h>

namespace tepui::aux {

class IndexRanges {
public:
    // The draw's indices are in a MovableBuffer.
    IndexRange find(pipe::Context& context, const pipe::Draw& draw) {
        const Key key{static_cast<const MovableBuffer*>(draw.indices)->version(), draw.first, draw.count,
                      draw.index_size + 8U * draw.primitive_restart};
        return key == last_key_ ? last_range_ : look_up(context, draw, key);
    }

private:
    struct Key {
        uint64_t version;
        uint32_t first, count, form;
        bool operator==(const Key&) const = default;
    };
    struct Hash {
        size_t operator()(const Key& key) const {
            return ((key.version * 31 + key.first + (uint64_t{key.count} << 20)) * 0x9e3779b97f4a7c15) >> 32;
        }
    };

    IndexRange look_up(pipe::Context& context, const pipe::Draw& draw, const Key& key);

    Key last_key_{};
    IndexRange last_range_;
    tsl::robin_map<Key, IndexRange, Hash> known_;
};

} // namespace tepui::aux
