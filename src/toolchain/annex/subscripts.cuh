// Goes before a preprocessed source in which `tile[y][x]` has become `__warplings::open<Site>(0, tile)[y][x]`.
// Nothing preprocesses this file, so it has no macros. It is C++11, since the source may be.
namespace __warplings {

template <class T> struct Rank {
    enum { value = 0 };
};
template <class T, unsigned long N> struct Rank<T[N]> {
    enum { value = 1 + Rank<T>::value };
};

template <bool> struct OnlyIf {};
template <> struct OnlyIf<true> {
    typedef int type;
};

// An array of `Item`s, with the subscripts that led to it. The last subscript hands them all to the site.
template <class Site, class Item, unsigned long... Extents> struct Cursor {
    Item* items;
    int index[4];
    __attribute__((host, device, always_inline)) Item& operator[](long long at) {
        index[sizeof...(Extents)] = at;
        Site::template check<sizeof(Item), Extents...>(index);
        return items[at];
    }
};
template <class Site, class T, unsigned long N, unsigned long... Extents> struct Cursor<Site, T[N], Extents...> {
    T (*items)[N];
    int index[4];
    __attribute__((host, device, always_inline)) Cursor<Site, T, Extents..., N> operator[](long long at) {
        index[sizeof...(Extents)] = at;
        return {items[at], {index[0], index[1], index[2]}};
    }
};

// An array with as many dimensions as the site has subscripts, or a pointer to its rows.
template <class Site, class Row>
inline __attribute__((host, device, always_inline)) Cursor<Site, Row> open(
    typename OnlyIf<1 + Rank<Row>::value == Site::subscripts>::type, Row* rows) {
    return {rows, {}};
}

// Anything else, such as an array of pointers or a class with `operator[]`, is left as it is.
template <class Site, class Other> inline __attribute__((host, device, always_inline)) Other&& open(long, Other&& other) {
    return static_cast<Other&&>(other);
}

}
