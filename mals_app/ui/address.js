// Writes the server's settings into the address, and tells the server when Back has changed it.
// Streamlit's own way would add a history entry for every value.
export default function ({ data, setStateValue }) {
  const tab = (window.malsAddress ??= { visit: data.visit, edition: 0, stamp: 0 });
  if (data.listens) {
    if (!tab.tell) addEventListener("popstate", () => tab.tell());
    tab.tell = () => {
      tab.stamp = Math.max(Date.now(), tab.stamp + 1);
      setStateValue("returned", { query: location.search, stamp: tab.stamp });
    };
  }
  if (tab.visit !== data.visit && tab.tell) {
    // The server has forgotten this tab, and began again from the link that first opened it.
    Object.assign(tab, { visit: data.visit, edition: 0 });
    tab.tell();
  }
  if (data.stamp < tab.stamp || data.edition < tab.edition) return;
  tab.edition = data.edition;
  const query = data.query && `?${data.query}`;
  if (location.search !== query) history.replaceState(history.state, "", location.pathname + query);
}
