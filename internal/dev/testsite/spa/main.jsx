import { lazy, Suspense, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Navigate, Outlet, Route, Routes, useParams } from "react-router";

const About = lazy(() => import("./about.jsx"));

function useAPI(path) {
  const [data, setData] = useState();
  useEffect(() => {
    fetch(`/api/${path}`).then((response) => response.json()).then(setData);
  }, [path]);
  return data;
}

function Layout() {
  return (
    <>
      <img src="/logo.png" alt="The shop" />
      <nav>
        <Link to="/">Home</Link> <Link to="/about">About</Link> <Link to="/sale">Sale</Link>
      </nav>
      <Suspense fallback="Loading…"><Outlet /></Suspense>
    </>
  );
}

function Products() {
  return useAPI("products")?.map((id) => <p key={id}><Link to={`/products/${id}`}>{id}</Link></p>);
}

function Product() {
  const product = useAPI(`products/${useParams().id}`);
  return product && (
    <>
      <title>{product.name}</title>
      <Link to="reviews">Reviews of the {product.name}</Link>
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <Routes>
      <Route element={<Layout />}>
        <Route index element={<Products />} />
        <Route path="products/:id" element={<Product />} />
        <Route path="products/:id/reviews" element={<p>No reviews yet.</p>} />
        <Route path="about" element={<About />} />
        <Route path="about/history" element={<p>Founded for a test.</p>} />
        <Route path="sale" element={<Navigate to="/products/umbrella" replace />} />
      </Route>
    </Routes>
  </BrowserRouter>,
);
