"""Results as a terminal table, as SVG charts, and beside an earlier run."""
import statistics
from xml.sax.saxutils import escape


def amount(value, unit):
    if unit != "s":
        return f"{value:.3g} {unit}" if value < 100 else f"{value:.0f} {unit}"
    scale, name = next(((scale, name) for scale, name in ((1, "s"), (1e-3, "ms")) if value >= scale), (1e-6, "us"))
    return amount(value / scale, name) if name != "s" else f"{value:.2f} s"


def finished(result):
    return [each for each in result["contenders"] if "median" in each]


def lead(result):
    """The best peer's median over ours."""
    peers = [each["median"] for each in finished(result) if each["role"] == "peer"]
    ours = result["contenders"][0].get("median")
    return min(peers) / ours if peers and ours else None


def print_result(result):
    print(result["name"])
    first = result["contenders"][0].get("median")
    for each in result["contenders"]:
        if "error" in each:
            print(f"  {each['label']:28} left out: {each['error']}")
            continue
        spread = f"{amount(each['min'], result['unit'])} to {amount(each['max'], result['unit'])}"
        ratio = f"{each['median'] / first:7.2f}x" if first else ""
        print(f"  {each['label']:28} {amount(each['median'], result['unit']):>10} {ratio}   {spread}")
        for name, value in each.get("details", {}).items():
            share = f"{100 * value / each['median']:7.1f}%" if result["unit"] == "s" else ""
            print(f"    {name:26} {amount(max(value, 0), result['unit']):>10} {share}")


def groups(results):
    by_name = {}
    for result in results:
        by_name.setdefault(result["name"].split("/")[0], []).append(result)
    return by_name


def print_summary(results):
    compared = sorted(filter(lead, results), key=lead)
    if len(compared) > 1:
        print("\nThe best peer's time over ours, worst first:")
        for result in compared:
            print(f"  {lead(result):6.2f}x {amount(result['contenders'][0]['median'], result['unit']):>10}  {result['name']}")
    for name, members in groups(results).items():
        leads = [lead(result) for result in members if len(result["contenders"]) > 1]
        if len(leads) > 1 and all(leads):
            print(f"{name}: the best peer takes {statistics.geometric_mean(leads):.2f}x as long in the geometric mean, {min(leads):.2f}x at least")


def print_comparison(old, new):
    before = {(result["name"], each["label"]): each for result in old["results"] for each in finished(result)}
    for result in new["results"]:
        for each in finished(result):
            if was := before.get((result["name"], each["label"])):
                overlap = each["min"] <= was["max"] and was["min"] <= each["max"]
                change = f"{each['median'] / was['median']:6.2f}x" if was["median"] else ""
                values = f"{amount(was['median'], result['unit']):>10} -> {amount(each['median'], result['unit']):>10}"
                print(f"{result['name']:32} {each['label']:24} {values} {change}{'  (within the spread)' if overlap else ''}")


def chart(title, results):
    """A panel of bars for each benchmark, on its own scale. The whisker is the spread."""
    colours = {"ours": "#1f6fb2", "peer": "#9aa5b1", "limit": "#d8dde3"}
    shapes, y = [f'<text x="12" y="24" font-weight="bold" font-size="15">{escape(title)} (shorter is better)</text>'], 36
    for result in results:
        longest = max((each["max"] for each in finished(result)), default=0) or 1
        ratio = f" ({lead(result):.1f}x the best peer)" if lead(result) else ""
        shapes.append(f'<text x="12" y="{y + 16}" font-weight="bold">{escape(result["name"].split("/")[-1] + ratio)}</text>')
        y += 22
        for each in finished(result):
            low, middle, high = (190 + 400 * each[key] / longest for key in ("min", "median", "max"))
            shapes += [
                f'<text x="182" y="{y + 11}" text-anchor="end">{escape(each["label"])}</text>',
                f'<rect x="190" y="{y}" width="{middle - 190:.1f}" height="13" fill="{colours[each["role"]]}"/>',
                f'<path d="M{low:.1f} {y + 6.5}H{high:.1f}" stroke="#222"/>',
                f'<text x="{high + 6:.1f}" y="{y + 11}">{amount(each["median"], result["unit"])}</text>',
            ]
            y += 16
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{y + 12}" font-family="sans-serif" font-size="12">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
